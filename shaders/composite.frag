// The marcher's premultiplied pixels, stretched if it marched fewer than the viewport has.
uniform sampler2D picture;
uniform vec2 viewport_origin;
uniform vec2 filled; // the texels that hold this frame
uniform float texels_per_pixel;
layout(location = 0) out vec4 color;

void main()
{
    vec2 texel = min((gl_FragCoord.xy - viewport_origin) * texels_per_pixel, filled - 0.5);
    color = textureLod(picture, texel / vec2(textureSize(picture, 0)), 0);
}
