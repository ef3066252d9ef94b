uniform vec2 screen; // in pixels, which count from the top left
layout(location = 0) in vec4 position_and_texel;
layout(location = 1) in vec4 ink;
out vec2 texel;
out vec4 tint;

void main()
{
    texel = position_and_texel.zw;
    tint = ink;
    gl_Position = vec4((position_and_texel.xy / screen * 2 - 1) * vec2(1, -1), 0.5, 1);
}
