from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import require_admin
from annotator.backups import keeping, schedule
from annotator.backups.models import ACTIVE, Backup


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


def download(request: HttpRequest, backup_id: int) -> FileResponse:
    require_admin(request)
    name = get_object_or_404(keeping.kept(), pk=backup_id).name
    try:
        return FileResponse(keeping.storage().open(name), as_attachment=True, filename=name)
    except FileNotFoundError:
        raise Http404 from None
