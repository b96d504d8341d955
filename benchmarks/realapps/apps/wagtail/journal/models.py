"""Page types and snippets of the kind that Wagtail's tutorial builds."""

# ruff: noqa: RUF012

from django.contrib.contenttypes.fields import GenericRelation
from django.db import models
from modelcluster.fields import ParentalKey
from wagtail import blocks
from wagtail.admin.panels import FieldPanel, InlinePanel
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.contrib.settings.models import BaseSiteSetting, register_setting
from wagtail.documents.blocks import DocumentChooserBlock
from wagtail.fields import RichTextField, StreamField
from wagtail.images.blocks import ImageChooserBlock
from wagtail.models import Page, RevisionMixin, TranslatableMixin
from wagtail.search import index
from wagtail.snippets.models import register_snippet


@register_snippet
class Author(index.Indexed, RevisionMixin, models.Model):
    name = models.CharField(max_length=100)
    biography = models.TextField(blank=True)
    portrait = models.ForeignKey(
        "wagtailimages.Image", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    _revisions = GenericRelation("wagtailcore.Revision", related_query_name="author")

    search_fields = (index.SearchField("name"), index.AutocompleteField("name"))

    class Meta:
        ordering = ("name",)

    def __str__(self):
        return self.name


@register_snippet
class Topic(TranslatableMixin, models.Model):
    name = models.CharField(max_length=100)

    class Meta(TranslatableMixin.Meta):
        ordering = ("name",)

    def __str__(self):
        return self.name


@register_setting
class Masthead(BaseSiteSetting):
    editor = models.CharField(max_length=100, blank=True)
    email = models.EmailField(blank=True)


class SectionPage(Page):
    intro = RichTextField(blank=True)

    template = "journal/page.html"
    content_panels = [*Page.content_panels, FieldPanel("intro")]


class ArticlePage(Page):
    date = models.DateField()
    author = models.ForeignKey(Author, models.SET_NULL, null=True, blank=True)
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, blank=True)
    body = StreamField(
        [
            ("paragraph", blocks.RichTextBlock()),
            ("quote", blocks.BlockQuoteBlock()),
            ("image", ImageChooserBlock(template="journal/image.html")),
            ("document", DocumentChooserBlock()),
        ],
        use_json_field=True,
    )

    template = "journal/page.html"
    content_panels = [*Page.content_panels, *map(FieldPanel, ("date", "author", "topic", "body"))]
    search_fields = [*Page.search_fields, index.SearchField("body")]
    subpage_types = ()


class FormField(AbstractFormField):
    page = ParentalKey("FormPage", on_delete=models.CASCADE, related_name="form_fields")


class FormPage(AbstractForm):
    template = landing_page_template = "journal/page.html"
    content_panels = [*AbstractForm.content_panels, InlinePanel("form_fields", label="Form fields")]
    subpage_types = ()
