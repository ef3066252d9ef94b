uniform sampler2D overlay;
in vec2 place;
out vec4 color;

void main()
{
    color = texture(overlay, place);
}
