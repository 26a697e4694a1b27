// The host's allocator and job system.
#include <thread>
#include <vector>

#include "check.h"

namespace {

struct Host {
    size_t live_bytes = 0, allocations = 0, failing_allocation = SIZE_MAX, batches = 0;
};

void *allocate(void *user, size_t size, size_t alignment) {
    Host &host = *static_cast<Host *>(user);
    if (host.allocations++ == host.failing_allocation) return nullptr;
    host.live_bytes += size;
    return operator new(size, std::align_val_t(alignment));
}

void deallocate(void *user, void *memory, size_t size, size_t alignment) {
    static_cast<Host *>(user)->live_bytes -= size;
    operator delete(memory, std::align_val_t(alignment));
}

void run_jobs(void *user, meshlane_job job, void *data, uint32_t job_count) {
    static_cast<Host *>(user)->batches++;
    std::vector<std::thread> threads;
    for (uint32_t number = job_count; number-- > 0;) threads.emplace_back(job, data, number);
    for (std::thread &thread : threads) thread.join();
}

} // namespace

int main() {
    const size_t count = 200000, period = 70001;
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++) values[i] = static_cast<float>(i % period);
    const meshlane_stream stream = {{values.data()}, sizeof(float)};
    std::vector<uint32_t> remap(count, 9);
    size_t unique = 0;

    Host host;
    const meshlane_context_options options = {sizeof options, 0, allocate, deallocate, &host, run_jobs, &host, 3};
    meshlane_context *context;
    CHECK_OK(nullptr, meshlane_context_create(&options, &context));
    auto weld = [&](size_t vertex_count) {
        return meshlane_weld(context, &stream, 1, vertex_count, nullptr, remap.data(), &unique);
    };

    host.failing_allocation = host.allocations + 1;
    CHECK_STATUS(context, weld(count), MESHLANE_ERROR_OUT_OF_MEMORY, "memory");
    CHECK(remap[0] == 9 && unique == 0);

    CHECK_OK(context, weld(1000));
    CHECK(unique == 1000 && host.batches == 0);
    CHECK_OK(context, weld(count));
    CHECK(unique == period && host.batches > 0);
    for (size_t i = 0; i < count; i++) CHECK(remap[i] == i % period);

    const size_t allocations = host.allocations;
    CHECK_OK(context, weld(count));
    CHECK(host.allocations == allocations && meshlane_context_scratch_bytes(context) > 0);
    meshlane_context_destroy(context);
    CHECK(host.live_bytes == 0);
}
