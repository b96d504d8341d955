"""pretalx leaves the serving of uploaded files to the web server in front of it."""

from django.conf import settings
from pretalx.wsgi import application as pretalx
from whitenoise import WhiteNoise

application = WhiteNoise(pretalx, root=settings.MEDIA_ROOT, prefix="media/", autorefresh=True)
