"""Settings and views in one module."""
import time

from django.http import HttpResponse
from django.urls import path
from shop_work import price, rank

SECRET_KEY = "for tests"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = __name__


def checkout(_request: object) -> HttpResponse:
    first = price()
    time.sleep(0.01)  # Under gevent, another request's greenlet runs meanwhile.
    return HttpResponse(first + price())


def search(_request: object) -> HttpResponse:
    first = rank()
    time.sleep(0.01)
    return HttpResponse(first + rank())


urlpatterns = [path("checkout", checkout), path("search", search)]
