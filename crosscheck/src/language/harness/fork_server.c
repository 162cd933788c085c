/* Preloaded into a program, this stops it just before its constructors and main, and from there
 * forks one copy for each request. A copy is a fresh process that skipped exec and the loader.
 *
 * A request on descriptor 3 is a 32-bit length and that many bytes of NUL-terminated arguments.
 * A reply on descriptor 4 is two 32-bit words: the wait status, and whether the run left processes
 * behind. One reply of zeros comes first, to say that the server is ready. Every copy shares the
 * server's standard streams, which crosscheck refills and drains between runs. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int start_main(void *, int, char **, void *, void *, void *, void *);

/* Room for the arguments and their pointers. It is mapped so that the program's heap is untouched. */
enum { ROOM = 32 << 20 };

static void receive(void *into, size_t length) {
    for (size_t filled = 0; filled < length;) {
        ssize_t count = read(3, (char *)into + filled, length - filled);
        if (count <= 0) _exit(0);
        filled += (size_t)count;
    }
}

/* Returns only in a copy, with the length of its arguments. */
static uint32_t serve(char *arguments) {
    int32_t reply[2] = {0, 0};
    for (;;) {
        uint32_t length;
        if (write(4, reply, sizeof reply) != sizeof reply) _exit(1);
        receive(&length, sizeof length);
        if (length > ROOM / 10) _exit(1);
        receive(arguments, length);
        pid_t copy = fork();
        if (copy == 0) return length;
        if (copy < 0 || waitpid(copy, &reply[0], 0) < 0) _exit(1);
        reply[1] = waitpid(-1, NULL, WNOHANG) >= 0;
    }
}

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, void *unload,
                      void *stack_end) {
    start_main *start = (start_main *)dlsym(RTLD_NEXT, "__libc_start_main");
    char *text = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!start || text == MAP_FAILED) _exit(1);
    unsetenv("LD_LIBRARY_PATH");
    unsetenv("LD_PRELOAD");
    unsetenv("LD_BIND_NOW");

    uint32_t length = serve(text);
    close(3);
    close(4);

    /* Laid out as the kernel would: arguments, NULL, environment, NULL. */
    char **words = (char **)(text + (length + 15) / 8 * 8);
    memcpy(words, argv, (size_t)argc * sizeof *argv);
    for (char *word = text; word < text + length; word += strlen(word) + 1) words[argc++] = word;
    char **variables = words + argc + 1;
    size_t count = 0;
    for (; environ[count]; count++) variables[count] = environ[count];
    /* An earlier, longer request may have left its text where the two lists end. */
    words[argc] = variables[count] = NULL;
    environ = variables;
    /* The rest would count against the program's memory limit. No page is larger than 64 KiB. */
    size_t used = ((size_t)((char *)(variables + count + 1) - text) | 0xffff) + 1;
    munmap(text + used, ROOM - used);
    return start(main, argc, words, init, fini, unload, stack_end);
}
