#include <meshlane.hpp>

int main() {
    const meshlane::Context context = meshlane::make_context();
    meshlane::Geometry box;
    auto info = meshlane::defaults<meshlane_geometry_info>();
    if (meshlane_geometry_create_box(context, 1, 1, 1, nullptr, box.out())) return 1;
    return meshlane_geometry_get_info(context, box, &info) || info.triangle_count != 12;
}
