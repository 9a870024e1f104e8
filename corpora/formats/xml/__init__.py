"""What TEI and FoLiA share. Elements are byte ranges, so that a file is patched in place."""
