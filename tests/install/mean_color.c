// mean_color PICTURE X Y SIDE prints the mean red, green, blue and alpha of a square in a picture.
// X and Y give its top left corner.
#include <stb_image.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    const long left = strtol(argv[2], NULL, 10), top = strtol(argv[3], NULL, 10);
    const long side = strtol(argv[4], NULL, 10);
    int width = 0, height = 0, channels = 0;
    stbi_uc *pixels = stbi_load(argv[1], &width, &height, &channels, 4);
    if (!pixels || side < 1 || left < 0 || top < 0 || left + side > width || top + side > height) {
        fprintf(stderr, "%s is no picture, or does not hold that square\n", argv[1]);
        stbi_image_free(pixels);
        return 1;
    }
    for (int channel = 0; channel < 4; channel++) {
        long sum = 0;
        for (long y = top; y < top + side; y++)
            for (long x = left; x < left + side; x++)
                sum += pixels[(y * width + x) * 4 + channel];
        printf("%ld%c", sum / (side * side), channel < 3 ? ' ' : '\n');
    }
    stbi_image_free(pixels);
    return 0;
}
