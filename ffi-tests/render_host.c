/* An engine with its own device has a scene recorded into its command buffer. It lends Vulkan's functions through
 * wrappers, which count flushes and can run out of memory or lose the device. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include "check.h"

enum { SIDE = 16 };
#define COLOR_FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D16_UNORM

static PFN_vkGetInstanceProcAddr get_proc;
static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands, uploads;
static const VkDeviceCreateInfo *device_info;
static VkImage images[2];
static VkImageView views[2];
static VkDeviceMemory memories[3];
static VkBuffer readback;
static uint8_t (*pixels)[SIDE][4];
static meshlane_context *context;
static int messages, flushes, submits, is_exhausted;
static VkResult submit_failure;

#define VK(name) ((PFN_vk##name)get_proc(instance, "vk" #name))
#define DONE(call) CHECK((call) == VK_SUCCESS)
#define OK(call) CHECK_OK(context, call)

static VKAPI_ATTR VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkFlags type,
                                      const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type, (void)user;
    fprintf(stderr, "%s\n", data->pMessage);
    messages++;
    return VK_FALSE;
}

static VKAPI_ATTR VkResult flush(VkDevice on, uint32_t count, const VkMappedMemoryRange *ranges) {
    flushes++;
    return VK(FlushMappedMemoryRanges)(on, count, ranges);
}

static VKAPI_ATTR VkResult allocate(VkDevice on, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *hooks,
                                    VkDeviceMemory *memory) {
    return is_exhausted ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK(AllocateMemory)(on, info, hooks, memory);
}

static VKAPI_ATTR VkResult submit(VkQueue to, uint32_t count, const VkSubmitInfo *work, VkFence fence) {
    submits++;
    return submit_failure ? submit_failure : VK(QueueSubmit)(to, count, work, fence);
}

static VKAPI_ATTR PFN_vkVoidFunction lent_device_proc(VkDevice of, const char *name) {
    if (!strcmp(name, "vkFlushMappedMemoryRanges")) return (PFN_vkVoidFunction)flush;
    if (!strcmp(name, "vkAllocateMemory")) return (PFN_vkVoidFunction)allocate;
    if (!strcmp(name, "vkQueueSubmit")) return (PFN_vkVoidFunction)submit;
    return VK(GetDeviceProcAddr)(of, name);
}

static VKAPI_ATTR PFN_vkVoidFunction lent_instance_proc(VkInstance of, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") ? get_proc(of, name) : (PFN_vkVoidFunction)lent_device_proc;
}

static void open_device(void) {
    const char *layer = "VK_LAYER_KHRONOS_validation",
               *extensions[] = {"VK_EXT_debug_utils", "VK_EXT_validation_features"};
    const VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, NULL, 1, &hazards};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo about = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &checks, 0, &application, 1, &layer, 2, extensions};
    static const float priority = 1;
    static const VkDeviceQueueCreateInfo queues = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &priority};
    static VkPhysicalDeviceVulkan13Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                        .dynamicRendering = 1};
    static const VkDeviceCreateInfo wanted = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues};
    void *library = dlopen("libvulkan.so.1", RTLD_NOW), *symbol;
    uint32_t one = 1;
    CHECK(library && (symbol = dlsym(library, "vkGetInstanceProcAddr")));
    memcpy(&get_proc, &symbol, sizeof symbol);
    DONE(VK(CreateInstance)(&about, NULL, &instance));
    CHECK(VK(EnumeratePhysicalDevices)(instance, &one, &physical) >= VK_SUCCESS && one == 1);
    DONE(VK(CreateDevice)(physical, device_info = &wanted, NULL, &device));
    VK(GetDeviceQueue)(device, 0, 0, &queue);
}

static VkDeviceMemory memory_for(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    VkPhysicalDeviceMemoryProperties offered;
    VkDeviceMemory memory;
    VK(GetPhysicalDeviceMemoryProperties)(physical, &offered);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (offered.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        CHECK(++info.memoryTypeIndex < offered.memoryTypeCount);
    DONE(VK(AllocateMemory)(device, &info, NULL, &memory));
    return memory;
}

static VkImageSubresourceRange whole(int is_depth) {
    const VkImageSubresourceRange range = {is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                           1};
    return range;
}

static void make_attachments(void) {
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, NULL, 0, SIDE * SIDE * 4,
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    void *mapped;
    for (int is_depth = 0; is_depth < 2; is_depth++) {
        VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                   NULL,
                                   0,
                                   VK_IMAGE_TYPE_2D,
                                   is_depth ? DEPTH_FORMAT : COLOR_FORMAT,
                                   {SIDE, SIDE, 1},
                                   1,
                                   1,
                                   VK_SAMPLE_COUNT_1_BIT};
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                      .format = image.format, .subresourceRange = whole(is_depth)};
        image.usage = is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                               : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
        DONE(VK(CreateImage)(device, &image, NULL, &view.image));
        VK(GetImageMemoryRequirements)(device, images[is_depth] = view.image, &needs);
        DONE(VK(BindImageMemory)(device, view.image, memories[is_depth] = memory_for(needs, 0), 0));
        DONE(VK(CreateImageView)(device, &view, NULL, &views[is_depth]));
    }
    DONE(VK(CreateBuffer)(device, &buffer, NULL, &readback));
    VK(GetBufferMemoryRequirements)(device, readback, &needs);
    memories[2] = memory_for(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    DONE(VK(BindBufferMemory)(device, readback, memories[2], 0));
    DONE(VK(MapMemory)(device, memories[2], 0, VK_WHOLE_SIZE, 0, &mapped));
    pixels = mapped;
}

/* Orders everything before it, for the GPU and the host, and leaves an attachment in the general layout. */
static void barrier(int is_depth, VkImageLayout from) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, any, any | VK_ACCESS_HOST_READ_BIT};
    const VkImageMemoryBarrier image = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        NULL,
                                        any,
                                        any,
                                        from,
                                        VK_IMAGE_LAYOUT_GENERAL,
                                        0,
                                        0,
                                        images[is_depth],
                                        whole(is_depth)};
    VK(CmdPipelineBarrier)(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, NULL, 1, &image);
}

static const meshlane_camera camera = {sizeof camera, .eye = {0, 0, 4}, .near_plane = 1, .far_plane = 10};
static const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
static meshlane_vulkan_target target = {sizeof target, SIDE, SIDE, COLOR_FORMAT, DEPTH_FORMAT, 0, 1, 0, 1};

/* The engine clears to green. */
static void begin_pass(uint32_t reversed_depth) {
    VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       NULL,
                                       views[0],
                                       VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .clearValue = {{{0, 1, 0, 1}}}};
    VkRenderingAttachmentInfo depth = color;
    const VkRenderingInfo pass = {
        VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {{0, 0}, {SIDE, SIDE}}, 1, 0, 1, &color, &depth};

    target.reversed_depth = reversed_depth;
    depth.imageView = views[1];
    depth.clearValue.depthStencil.depth = reversed_depth ? 0.0f : 1.0f;
    DONE(VK(BeginCommandBuffer)(commands, &begin));
    barrier(0, VK_IMAGE_LAYOUT_UNDEFINED);
    barrier(1, VK_IMAGE_LAYOUT_UNDEFINED);
    VK(CmdBeginRendering)(commands, &pass);
}

/* It submits, after the uploads if the frame has them, and reads the result back. */
static void end_pass(int has_uploads) {
    const VkBufferImageCopy copy = {0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {0, 0, 0}, {SIDE, SIDE, 1}};
    const VkCommandBuffer both[] = {uploads, commands};
    const VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1 + has_uploads,
                               .pCommandBuffers = both + !has_uploads};
    VK(CmdEndRendering)(commands);
    barrier(0, VK_IMAGE_LAYOUT_GENERAL);
    VK(CmdCopyImageToBuffer)(commands, images[0], VK_IMAGE_LAYOUT_GENERAL, readback, 1, &copy);
    barrier(0, VK_IMAGE_LAYOUT_GENERAL);
    DONE(VK(EndCommandBuffer)(commands));
    DONE(VK(QueueSubmit)(queue, 1, &work, VK_NULL_HANDLE));
    DONE(VK(QueueWaitIdle)(queue));
}

static meshlane_status frame(meshlane_renderer *renderer, meshlane_scene *scene, uint32_t reversed_depth) {
    meshlane_status status;
    begin_pass(reversed_depth);
    status = meshlane_renderer_record(context, renderer, scene, &camera, commands, &target);
    /* The renderer must keep what it recorded, although its cache lets go. */
    if (status == MESHLANE_OK) {
        OK(meshlane_renderer_collect_resources(context, renderer, 0));
        OK(meshlane_renderer_wait(context, renderer));
    }
    end_pass(0);
    return status;
}

static void add_square(meshlane_scene *scene, float side, float y, float z, const float *color) {
    const float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, z, 1};
    const meshlane_material_options look = {sizeof look, MESHLANE_SHADING_UNLIT, color};
    meshlane_scene_mesh_options options = {sizeof options};
    meshlane_material *material;
    meshlane_geometry *square;
    meshlane_node node;
    OK(meshlane_material_create(context, &look, &material));
    options.material = material;
    OK(meshlane_geometry_create_plane(context, side, side, NULL, &square));
    OK(meshlane_scene_add_node(context, scene, 0, matrix, &node));
    OK(meshlane_scene_set_mesh(context, scene, node, square, &options));
    meshlane_geometry_destroy(square);
    meshlane_material_destroy(material);
}

static int shows(int x, int y, int r, int g, int b) {
    return abs(pixels[y][x][2] - r) <= 1 && pixels[y][x][1] == g && pixels[y][x][0] == b;
}

static void draw_and_fail(void) {
    static const float half_red[] = {0.5f, 0, 0}, blue[] = {0, 0, 1};
    meshlane_vulkan_device lent = {sizeof lent, 99,   (void (*)(void))lent_instance_proc, instance, physical,
                                   device,      queue};
    const meshlane_renderer_options options = {sizeof options, .force_staging = 1};
    meshlane_renderer *renderer;
    meshlane_scene *scene;

    CHECK_STATUS(context, meshlane_renderer_create_on_device(context, &lent, SIDE, SIDE, NULL, &renderer),
                 MESHLANE_ERROR_ARGUMENT, "queue_family is 99");
    lent.queue_family = 0;
    OK(meshlane_renderer_create_on_device(context, &lent, SIDE, SIDE, &options, &renderer));
    OK(meshlane_scene_create(context, &scene));
    add_square(scene, 0.8f, 0.4f, 1, half_red);
    add_square(scene, 2.6f, 0, 0, blue);

    is_exhausted = 1;
    CHECK_STATUS(context, frame(renderer, scene, 0), MESHLANE_ERROR_OUT_OF_MEMORY, "GPU memory ran out");
    CHECK(shows(8, 8, 0, 255, 0));
    is_exhausted = 0;
    for (uint32_t number = 0; number < 6; number++) {
        flushes = 0;
        OK(frame(renderer, scene, number % 2));
        CHECK(shows(8, 5, 188, 0, 0) && shows(8, 10, 0, 0, 255) && shows(0, 0, 0, 255, 0) && flushes >= 4);
    }
    submit_failure = VK_ERROR_DEVICE_LOST;
    CHECK_STATUS(context, frame(renderer, scene, 0), MESHLANE_ERROR_DEVICE, "the device was lost");
    submit_failure = VK_SUCCESS;
    CHECK_STATUS(context, frame(renderer, scene, 0), MESHLANE_ERROR_DEVICE, "the renderer has stopped");
    meshlane_renderer_destroy(renderer);
    meshlane_scene_destroy(scene);
}

static meshlane_renderer *staging_renderer(void) {
    const meshlane_vulkan_device lent = {sizeof lent, 0,           (void (*)(void))lent_instance_proc,
                                         instance,    physical,    device,
                                         queue,       device_info, VK_API_VERSION_1_3};
    const meshlane_renderer_options options = {sizeof options, .force_staging = 1};
    meshlane_renderer *renderer;
    OK(meshlane_renderer_create_on_device(context, &lent, SIDE, SIDE, &options, &renderer));
    return renderer;
}

/* One command buffer takes four records, between which the square moves along and its light changes. */
static void records_keep_what_they_saw(int is_marked) {
    static const float red[] = {1, 0, 0}, blue[] = {0, 0, 1};
    float shift[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    meshlane_light sun = {sizeof sun, MESHLANE_LIGHT_DIRECTIONAL, .casts_shadow = 1};
    meshlane_renderer *renderer = staging_renderer();
    meshlane_renderer_stats stats = {sizeof stats};
    meshlane_geometry *square;
    meshlane_scene *scene;
    meshlane_node node;
    uint64_t settled = 0;
    OK(meshlane_scene_create(context, &scene));
    OK(meshlane_geometry_create_plane(context, 0.6f, 0.6f, NULL, &square));
    OK(meshlane_scene_add_node(context, scene, 0, NULL, &node));
    OK(meshlane_scene_set_mesh(context, scene, node, square, NULL));

    for (int number = 0; number < 8; number++) {
        submits = 0;
        if (is_marked) {
            DONE(VK(BeginCommandBuffer)(uploads, &begin));
            OK(meshlane_renderer_begin_frame(context, renderer, uploads));
        }
        begin_pass(0);
        for (int at = 0; at < 4; at++) {
            shift[12] = at ? 0.93f : number ? -2.79f : -1.395f;
            sun.radiance = at % 2 ? red : blue;
            OK(meshlane_geometry_transform(context, square, shift));
            OK(meshlane_scene_set_light(context, scene, node, &sun));
            OK(meshlane_renderer_record(context, renderer, scene, &camera, commands, &target));
        }
        if (is_marked) {
            OK(meshlane_renderer_end_frame(context, renderer, 1));
            DONE(VK(EndCommandBuffer)(uploads));
        }
        end_pass(is_marked);
        CHECK(submits == (is_marked ? 0 : 4));
        for (int at = 0; at < 4; at++) CHECK(pixels[8][2 + 4 * at][at % 2 * 2] == 255 && pixels[8][2 + 4 * at][1] == 0);
        OK(meshlane_renderer_wait(context, renderer));
        OK(meshlane_renderer_get_stats(context, renderer, &stats));
        if (number == 3) settled = stats.live_bytes;
    }
    /* A shadow map is 8 MiB. */
    CHECK(stats.live_bytes < settled + (20 << 20));
    meshlane_geometry_destroy(square);
    meshlane_renderer_destroy(renderer);
    meshlane_scene_destroy(scene);
}

/* As above, where only the first of two instances moves, so that its bytes alone are uploaded. */
static void records_keep_the_ranges_that_they_saw(void) {
    static const float offsets[] = {0, 0, 0, 99, 0, 0};
    const meshlane_stream stream = {{offsets, offsets + 1, offsets + 2}, 3 * sizeof(float)};
    const meshlane_attribute_options per_instance = {sizeof per_instance, 1};
    meshlane_renderer *renderer = staging_renderer();
    meshlane_renderer_stats stats = {sizeof stats};
    meshlane_stream_mut first;
    meshlane_geometry *square;
    meshlane_scene *scene;
    meshlane_node node;
    OK(meshlane_scene_create(context, &scene));
    OK(meshlane_geometry_create_plane(context, 0.6f, 0.6f, NULL, &square));
    OK(meshlane_geometry_set_attribute(context, square, "offset", &stream, 2, &per_instance));
    OK(meshlane_scene_add_node(context, scene, 0, NULL, &node));
    OK(meshlane_scene_set_mesh(context, scene, node, square, NULL));

    DONE(VK(BeginCommandBuffer)(uploads, &begin));
    OK(meshlane_renderer_begin_frame(context, renderer, uploads));
    begin_pass(0);
    for (int at = 0; at < 4; at++) {
        OK(meshlane_geometry_edit_attribute_range(context, square, "offset", 0, 1, &first));
        *(float *)first.component[0] = -1.395f + 0.93f * at;
        OK(meshlane_renderer_record(context, renderer, scene, &camera, commands, &target));
    }
    OK(meshlane_renderer_end_frame(context, renderer, 1));
    DONE(VK(EndCommandBuffer)(uploads));
    end_pass(1);
    for (int at = 0; at < 4; at++) CHECK(shows(2 + 4 * at, 8, 0, 0, 0));
    OK(meshlane_renderer_get_stats(context, renderer, &stats));
    CHECK(stats.uploaded_bytes == 12);
    meshlane_geometry_destroy(square);
    meshlane_renderer_destroy(renderer);
    meshlane_scene_destroy(scene);
}

static void uploads_that_never_ran_are_made_again(void) {
    static const float blue[] = {0, 0, 1};
    meshlane_renderer *renderer = staging_renderer();
    meshlane_renderer_stats stats = {sizeof stats};
    meshlane_scene *scene;
    OK(meshlane_scene_create(context, &scene));
    add_square(scene, 2.6f, 0, 0, blue);

    submit_failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    CHECK_STATUS(context, frame(renderer, scene, 0), MESHLANE_ERROR_OUT_OF_MEMORY, "while submitting");
    submit_failure = VK_SUCCESS;
    OK(frame(renderer, scene, 0));
    CHECK(shows(8, 8, 0, 0, 255));

    DONE(VK(BeginCommandBuffer)(uploads, &begin));
    OK(meshlane_renderer_begin_frame(context, renderer, uploads));
    CHECK_STATUS(context, meshlane_renderer_begin_frame(context, renderer, uploads), MESHLANE_ERROR_ARGUMENT,
                 "not ended");
    CHECK_STATUS(context, meshlane_renderer_render(context, renderer, scene, &camera), MESHLANE_ERROR_ARGUMENT,
                 "submits");
    CHECK_STATUS(context, meshlane_renderer_record(context, renderer, scene, &camera, uploads, &target),
                 MESHLANE_ERROR_ARGUMENT, "uploads");
    begin_pass(0);
    OK(meshlane_renderer_record(context, renderer, scene, &camera, commands, &target));
    OK(meshlane_renderer_end_frame(context, renderer, 0));
    DONE(VK(ResetCommandBuffer)(uploads, 0));
    DONE(VK(ResetCommandBuffer)(commands, 0));
    CHECK_STATUS(context, meshlane_renderer_end_frame(context, renderer, 0), MESHLANE_ERROR_ARGUMENT, "no frame");
    OK(frame(renderer, scene, 0));
    OK(meshlane_renderer_get_stats(context, renderer, &stats));
    CHECK(shows(8, 8, 0, 0, 255) && stats.staged_bytes > 0);
    meshlane_renderer_destroy(renderer);
    meshlane_scene_destroy(scene);
}

static void an_unsuitable_device_or_target_is_refused(void) {
    meshlane_vulkan_device lent = {sizeof lent, 0,    (void (*)(void))get_proc, instance, physical, device,
                                   queue,       NULL, VK_API_VERSION_1_2};
    VkDeviceCreateInfo bare = *device_info;
    meshlane_vulkan_target wrong = target;
    meshlane_renderer *renderer;
    meshlane_scene *scene;
    CHECK_STATUS(context, meshlane_renderer_create_on_device(context, &lent, SIDE, SIDE, NULL, &renderer),
                 MESHLANE_ERROR_DEVICE, "the instance has Vulkan 1.2");
    bare.pNext = NULL;
    lent.api_version = 0;
    lent.create_info = &bare;
    CHECK_STATUS(context, meshlane_renderer_create_on_device(context, &lent, SIDE, SIDE, NULL, &renderer),
                 MESHLANE_ERROR_DEVICE, "dynamicRendering");

    renderer = staging_renderer();
    OK(meshlane_scene_create(context, &scene));
    wrong.depth_format = COLOR_FORMAT;
    CHECK_STATUS(context, meshlane_renderer_record(context, renderer, scene, &camera, commands, &wrong),
                 MESHLANE_ERROR_ARGUMENT, "depth_format");
    wrong.depth_format = wrong.stencil_format = DEPTH_FORMAT;
    CHECK_STATUS(context, meshlane_renderer_record(context, renderer, scene, &camera, commands, &wrong),
                 MESHLANE_ERROR_ARGUMENT, "no stencil");
    meshlane_renderer_destroy(renderer);
    meshlane_scene_destroy(scene);
}

int main(void) {
    const VkDebugUtilsMessengerCreateInfoEXT listen = {VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                       NULL,
                                                       0,
                                                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                       on_message};
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VkDebugUtilsMessengerEXT messenger;

    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    open_device();
    DONE(VK(CreateDebugUtilsMessengerEXT)(instance, &listen, NULL, &messenger));
    DONE(VK(CreateCommandPool)(device, &pool, NULL, &one.commandPool));
    DONE(VK(AllocateCommandBuffers)(device, &one, &commands));
    DONE(VK(AllocateCommandBuffers)(device, &one, &uploads));
    make_attachments();

    draw_and_fail();
    records_keep_what_they_saw(0);
    records_keep_what_they_saw(1);
    records_keep_the_ranges_that_they_saw();
    uploads_that_never_ran_are_made_again();
    an_unsuitable_device_or_target_is_refused();

    /* The layer reports whatever the renderer left on the device. */
    VK(DestroyCommandPool)(device, one.commandPool, NULL);
    VK(DestroyBuffer)(device, readback, NULL);
    for (int at = 0; at < 2; at++) {
        VK(DestroyImageView)(device, views[at], NULL);
        VK(DestroyImage)(device, images[at], NULL);
    }
    for (int at = 0; at < 3; at++) VK(FreeMemory)(device, memories[at], NULL);
    VK(DestroyDevice)(device, NULL);
    VK(DestroyDebugUtilsMessengerEXT)(instance, messenger, NULL);
    VK(DestroyInstance)(instance, NULL);
    meshlane_context_destroy(context);
    CHECK(messages == 0);
    return 0;
}
