from django import template

from providers.troubles import translated

register = template.Library()
register.filter(translated)
