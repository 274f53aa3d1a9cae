"""The template renderer for the item and evaluation pages."""

from web.render import TemplateRenderer

write_page = TemplateRenderer().write_page
