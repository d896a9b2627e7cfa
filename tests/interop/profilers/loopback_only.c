// Preloaded into debuginfod, which has no flag for its address and listens on all. It gets a free
// port of the loopback address instead, and prints it.
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr* wanted, socklen_t size) {
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &six.sin6_addr);
    const int isSix = wanted->sa_family == AF_INET6;
    if (!isSix && wanted->sa_family != AF_INET)
        return syscall(SYS_bind, socket, wanted, size);
    struct sockaddr* address = isSix ? (struct sockaddr*)&six : (struct sockaddr*)&four;
    size = isSix ? sizeof six : sizeof four;
    if (syscall(SYS_bind, socket, address, size) != 0 || getsockname(socket, address, &size) != 0)
        return -1;
    fprintf(stderr, "loopback port %d\n", ntohs(isSix ? six.sin6_port : four.sin_port));
    return 0;
}
