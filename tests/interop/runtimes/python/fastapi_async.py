import asyncio

from fastapi import FastAPI
from shop_work import price, rank

app = FastAPI()


@app.get("/checkout")
async def checkout() -> int:
    await asyncio.sleep(0.01)  # Another request's task runs meanwhile.
    first = price()
    await asyncio.sleep(0)
    return first + price()


@app.get("/search")
async def search() -> int:
    await asyncio.sleep(0.01)
    return rank() + await asyncio.to_thread(rank)
