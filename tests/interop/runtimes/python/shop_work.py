"""What the handlers of each Python row compute."""


def price() -> int:
    total = 0
    for item in range(250_000):
        total += item * item % 7
    return total


def rank() -> int:
    best = 0
    for product in range(250_000):
        best ^= product * 7919 % 10007
    return best
