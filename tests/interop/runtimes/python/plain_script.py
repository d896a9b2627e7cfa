"""Computes until it is stopped, with nothing but the standard library."""
from shop_work import price

while True:
    price()
