#include <meshlane.h>

int neighbor_survives_a_panic(void);

int main(void) {
    const float p[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    float n[9] = {0};
    const meshlane_mesh mesh = {sizeof mesh, .vertex_count = 3, .position = {{p, p + 1, p + 2}, 12}};
    const meshlane_stream_mut normals = {{n, n + 1, n + 2}, 12};
    meshlane_context *context;
    if (meshlane_context_create(NULL, &context) || meshlane_vertex_normals(context, &mesh, NULL, &normals)) return 1;
    meshlane_context_destroy(context);
#ifdef NEIGHBOR
    if (!neighbor_survives_a_panic()) return 1;
#endif
    return n[8] != 1 || meshlane_version() != MESHLANE_VERSION;
}
