from django import template

from annotator.backups.schedule import failure

register = template.Library()
register.simple_tag(failure, name="failed_backup")
