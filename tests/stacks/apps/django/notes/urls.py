from django.urls import path
from django.views.generic import CreateView, ListView, RedirectView

from .models import Note

urlpatterns = [
    path("", RedirectView.as_view(url="/notes")),
    path("notes", ListView.as_view(model=Note)),
    path("notes/new", CreateView.as_view(model=Note, fields=["title"], success_url="/notes")),
]
