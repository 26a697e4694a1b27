/* What the programs that draw a scene to memory share. */
#include "check.h"

enum { SIDE = 32 };

static meshlane_context *context;
static meshlane_renderer *renderer;
static meshlane_scene *scene;
static meshlane_camera camera = {sizeof camera};
static uint8_t pixels[SIDE][SIDE][4];
static int messages;

#define OK(call) CHECK_OK(context, call)
#define REFUSED(call, status, words) CHECK_STATUS(context, call, MESHLANE_ERROR_##status, words)

static void on_validation(void *count, const char *message) {
    fprintf(stderr, "%s\n", message);
    ++*(int *)count;
}
