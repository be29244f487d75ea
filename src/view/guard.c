#include "view/guard.h"

#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

tela_status tela_guard_start(tela_guard *guard, tela_error *error)
{
    *guard = (tela_guard){0};
    unsigned char bits[TELA_TOKEN_LENGTH / 2];
    if (getentropy(bits, sizeof bits) != 0)
        return tela_fail(error, TELA_IO, "cannot make the viewer's token: %s", strerror(errno));
    for (int i = 0; i < TELA_TOKEN_LENGTH; i++)
        guard->token[i] = "0123456789abcdef"[bits[i / 2] >> 4 * (i % 2) & 15];
    return TELA_OK;
}

static void add_name(tela_guard *guard, const char *name, size_t length)
{
    tela_text_add_bytes(&guard->names, name, length);
    tela_text_add_bytes(&guard->names, "", 1);
}

/* Here and below, what the system will not tell is left out: loopback still works. */
static void add_machine_names(tela_guard *guard)
{
    char name[NI_MAXHOST] = "";
    if (gethostname(name, sizeof name - 1) != 0) return;
    add_name(guard, name, strlen(name));
    add_name(guard, name, strcspn(name, "."));
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_flags = AI_CANONNAME}, &found) != 0) return;
    if (found->ai_canonname) add_name(guard, found->ai_canonname, strlen(found->ai_canonname));
    freeaddrinfo(found);
}

static void add_machine_addresses(tela_guard *guard)
{
    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0) return;
    for (const struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
        if (!at->ifa_addr) continue;
        const socklen_t size = at->ifa_addr->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                                   : sizeof(struct sockaddr_in);
        char name[NI_MAXHOST];
        if (getnameinfo(at->ifa_addr, size, name, sizeof name, NULL, 0, NI_NUMERICHOST) == 0)
            add_name(guard, name, strcspn(name, "%"));
    }
    freeifaddrs(interfaces);
}

tela_status tela_guard_widen(tela_guard *guard, const char *address, tela_error *error)
{
    add_name(guard, address, strlen(address));
    add_machine_names(guard);
    add_machine_addresses(guard);
    return guard->names.failed ? tela_out_of_memory(error, "the viewer's names") : TELA_OK;
}

/* It takes the same time however many digits are right. */
static bool is_token(const tela_guard *guard, const char *token)
{
    if (!token || strlen(token) != TELA_TOKEN_LENGTH) return false;
    volatile unsigned difference = 0;
    for (int i = 0; i < TELA_TOKEN_LENGTH; i++)
        difference |= (unsigned char)(token[i] ^ guard->token[i]);
    return difference == 0;
}

static bool is_name(const char *known, const char *name, size_t length)
{
    return strlen(known) == length && strncasecmp(known, name, length) == 0;
}

/* Any port will do, since a tunnel may change it. */
static bool is_own_host(const tela_guard *guard, const char *host)
{
    static const char *const loopback[] = {"localhost", "127.0.0.1", "::1"};
    const bool bracketed = host[0] == '[';
    const char *name = host + bracketed;
    const size_t length = strcspn(name, bracketed ? "]" : ":");
    const char *rest = name + length;
    if (length == 0 || (bracketed && *rest++ != ']')) return false;
    if (*rest == ':') rest += 1 + strspn(rest + 1, "0123456789");
    if (*rest != '\0') return false;

    for (int i = 0; i < TELA_COUNT(loopback); i++)
        if (is_name(loopback[i], name, length)) return true;
    for (size_t at = 0; at < guard->names.length; at += strlen(guard->names.data + at) + 1)
        if (is_name(guard->names.data + at, name, length)) return true;
    return false;
}

static bool is_origin_of(const char *origin, const char *host)
{
    static const char *const schemes[] = {"http://", "https://"};
    for (int i = 0; i < TELA_COUNT(schemes); i++) {
        const size_t length = strlen(schemes[i]);
        if (strncmp(origin, schemes[i], length) == 0) return strcasecmp(origin + length, host) == 0;
    }
    return false;
}

tela_status tela_guard_check(const tela_guard *guard, const char *token, const char *host,
                             const char *origin, tela_error *error)
{
    if (!host || !is_own_host(guard, host))
        return tela_fail(error, TELA_BAD_INPUT,
                         "the Host is not one of this viewer's names; use the URL that tela "
                         "printed, or localhost through a tunnel");
    if (origin && !is_origin_of(origin, host))
        return tela_fail(error, TELA_BAD_INPUT,
                         "the Origin is not this viewer's page; no other page may use it");
    if (!is_token(guard, token))
        return tela_fail(error, TELA_BAD_INPUT,
                         "the token is missing or wrong; use the whole URL that tela printed");
    return TELA_OK;
}

void tela_guard_free(tela_guard *guard)
{
    tela_text_free(&guard->names);
}
