// Glyphs, and panels, which have a negative texel.
uniform sampler2D atlas;
in vec2 texel;
in vec4 tint;
out vec4 color;

void main()
{
    float coverage = texel.x < 0 ? 1 : textureLod(atlas, texel, 0).r;
    color = vec4(tint.rgb, 1) * tint.a * coverage;
}
