uniform mat4 to_eye;
uniform mat4 projection;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 paint;
out vec3 albedo;
out vec3 eye_normal;
out vec3 sight;
out vec3 eye_position;

void main()
{
    vec4 in_eye = to_eye * vec4(position, 1);
    bool perspective = projection[2][3] != 0;
    sight = perspective ? in_eye.xyz : vec3(0, 0, -1);
    eye_normal = mat3(to_eye) * normal;
    eye_position = in_eye.xyz;
    albedo = paint;
    gl_Position = projection * in_eye;
}
