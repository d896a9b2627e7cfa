/* Answers /checkout and /search. It is built without frame pointers, as most programs are. */
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned long total;

__attribute__((noinline)) void price(void) {
    for (int item = 0; item < 10000000; item++)
        total += item;
}

__attribute__((noinline)) void rank(void) {
    for (int product = 0; product < 10000000; product++)
        total ^= product;
}

__attribute__((noinline)) void answer(int client) {
    static const char reply[] = "HTTP/1.0 200 OK\r\n\r\n";
    char request[1024] = "";
    if (read(client, request, sizeof request - 1) > 0) {
        if (strstr(request, "/checkout"))
            price();
        if (strstr(request, "/search"))
            rank();
        send(client, reply, strlen(reply), MSG_NOSIGNAL);
    }
}

int main(void) {
    const struct sockaddr_in address = {AF_INET, htons(atoi(getenv("PORT"))), {htonl(INADDR_LOOPBACK)}};
    const int on = 1, listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 || listen(listener, 8) != 0)
        return 1;
    for (;;) {
        const int client = accept(listener, NULL, NULL);
        answer(client);
        close(client);
    }
}
