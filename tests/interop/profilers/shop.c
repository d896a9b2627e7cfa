#include <stdlib.h>

volatile long sink;

__attribute__((noinline)) void price(long rounds) {
    for (long round = 0; round < rounds; ++round)
        sink += round;
}

__attribute__((noinline)) void tax(long rounds) {
    price(rounds / 2);
    sink += 1;
}

__attribute__((noinline)) void keep(void) {
    sink += (long)malloc(1 << 20);
}

int main(int count, char** arguments) {
    const long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
    price(rounds);
    tax(rounds);
    for (int block = 0; block < 20; ++block)
        keep();
    return 0;
}
