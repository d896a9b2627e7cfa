from fastapi import FastAPI
from shop_work import price, rank

app = FastAPI()


@app.get("/checkout")
def checkout() -> int:
    return price() + price()


@app.get("/search")
def search() -> int:
    return rank() + rank()
