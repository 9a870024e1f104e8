from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import require_admin
from annotator.backups import keeping, schedule
from annotator.backups.archive import Snapshot
from annotator.backups.models import ACTIVE, Backup
from annotator.downloads import attachment


def backups(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        schedule.request_backup()
        return redirect("backups")
    context = {
        "active": Backup.objects.filter(ACTIVE).first(),
        "failure": schedule.failure(),
        "backups": [(backup, keeping.storage().exists(backup.name)) for backup in keeping.kept()],
        "hours": settings.BACKUP_HOURS,
        "most": settings.BACKUPS_KEPT,
        "folder": getattr(keeping.storage(), "location", ""),
    }
    return render(request, "backups/backups.html", context)


@require_POST
def download_new(request: HttpRequest) -> StreamingHttpResponse:
    """For a web server that does not reach the disk on which backups are kept."""
    require_admin(request)
    return attachment(keeping.dated_name(), Snapshot().stream())


def download(request: HttpRequest, backup_id: int) -> FileResponse:
    require_admin(request)
    name = get_object_or_404(keeping.kept(), pk=backup_id).name
    try:
        return FileResponse(keeping.storage().open(name), as_attachment=True, filename=name)
    except FileNotFoundError:
        raise Http404 from None
