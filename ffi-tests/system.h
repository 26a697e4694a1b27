/* Guard pages, aligned memory and threads on POSIX, Windows and WebAssembly. WebAssembly has neither guard pages nor
 * threads, so there the guards are open and a thread runs to its end when it is started. */
#ifndef MESHLANE_TEST_SYSTEM_H
#define MESHLANE_TEST_SYSTEM_H

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <windows.h>
#undef near
#undef far
#elif !defined(__wasm__)
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "check.h"

#if defined(_WIN32)

static inline size_t page_size(void) { return 4096; }

/* `open` bytes, a whole number of pages, between two pages that fault. */
static inline char *map_guarded(size_t open) {
    char *pages = (char *)VirtualAlloc(NULL, open + 2 * page_size(), MEM_RESERVE, PAGE_NOACCESS);
    CHECK(pages && (!open || VirtualAlloc(pages + page_size(), open, MEM_COMMIT, PAGE_READWRITE)));
    return pages + page_size();
}

static inline void unmap_guarded(char *start, size_t open) {
    (void)open;
    CHECK(VirtualFree(start - page_size(), 0, MEM_RELEASE));
}

typedef HANDLE thread;

static inline thread start_thread(void *(*run)(void *), void *user) {
    const thread started = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(void (*)(void))run, user, 0, NULL);
    CHECK(started);
    return started;
}

static inline void join_thread(thread started) {
    CHECK(WaitForSingleObject(started, INFINITE) == WAIT_OBJECT_0 && CloseHandle(started));
}

#elif defined(__wasm__)

static inline size_t page_size(void) { return 64; }

static inline char *map_guarded(size_t open) {
    char *start = (char *)aligned_alloc(page_size(), open + page_size());
    CHECK(start);
    return start;
}

static inline void unmap_guarded(char *start, size_t open) { (void)open, free(start); }

typedef void *thread;

static inline thread start_thread(void *(*run)(void *), void *user) { return run(user); }
static inline void join_thread(thread started) { (void)started; }

#else

static inline size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static inline char *map_guarded(size_t open) {
    char *pages = (char *)mmap(NULL, open + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && (!open || mprotect(pages + page_size(), open, PROT_READ | PROT_WRITE) == 0));
    return pages + page_size();
}

static inline void unmap_guarded(char *start, size_t open) {
    CHECK(munmap(start - page_size(), open + 2 * page_size()) == 0);
}

typedef pthread_t thread;

static inline thread start_thread(void *(*run)(void *), void *user) {
    thread started;
    CHECK(pthread_create(&started, NULL, run, user) == 0);
    return started;
}

static inline void join_thread(thread started) { CHECK(pthread_join(started, NULL) == 0); }

#endif

#ifdef _WIN32
static inline void *allocate_aligned(size_t size, size_t alignment) { return _aligned_malloc(size, alignment); }
static inline void free_aligned(void *memory) { _aligned_free(memory); }
#else
static inline void *allocate_aligned(size_t size, size_t alignment) {
    void *memory;
    return posix_memalign(&memory, alignment < sizeof memory ? sizeof memory : alignment, size) ? NULL : memory;
}
static inline void free_aligned(void *memory) { free(memory); }
#endif

#endif
