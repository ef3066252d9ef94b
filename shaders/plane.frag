// Unlit, so that its greys are those of the slice. It ends where the volumes do.
uniform sampler2D slice;
in vec2 place;
out vec4 color;

void main()
{
    vec4 texel = texture(slice, place);
    if (texel.a < 0.5)
        discard;
    color = vec4(texel.rgb / texel.a, 1);
}
