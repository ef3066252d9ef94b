uniform sampler2D sheet;
in vec2 place;
out vec4 color;

void main()
{
    color = texture(sheet, place);
}
