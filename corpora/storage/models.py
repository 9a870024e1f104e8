from django.db import models


class Piece(models.Model):
    """Part of a file in `DatabaseStorage`. Piece 0 is written last: with it, the file exists."""

    name = models.CharField(max_length=255)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "number"], name="one_piece_a_number")
        ]
