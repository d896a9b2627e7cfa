/* Computes until it is stopped. It is built without frame pointers, as most programs are. */
static volatile unsigned long total;

__attribute__((noinline)) void price(void) {
    for (int item = 0; item < 1000000; item++)
        total += item;
}

__attribute__((noinline)) void checkout(void) {
    price();
    total++;
}

int main(void) {
    for (;;)
        checkout();
}
