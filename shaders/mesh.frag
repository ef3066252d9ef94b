// A two-sided headlight, like the volume's. Lines and points have no normal and stay unlit.
in vec3 albedo;
in vec3 eye_normal;
in vec3 sight;
out vec4 color;

#ifdef PEELING
uniform sampler2D last_depth;
uniform float behind, opacity;
#endif

void main()
{
    vec3 lit = albedo;
    if (eye_normal != vec3(0)) {
        float facing = abs(dot(normalize(eye_normal), normalize(sight)));
        // The highlight scales with the colour, so that black is black.
        float gloss = 0.3 * max(albedo.r, max(albedo.g, albedo.b));
        lit = albedo * (0.25 + 0.75 * facing) + gloss * pow(facing, 40.0);
    }
    color = vec4(min(lit, 1), 1);
#ifdef PEELING
    if (behind != 0 && (gl_FragCoord.z - texelFetch(last_depth, ivec2(gl_FragCoord.xy), 0).r) * behind <= 0)
        discard;
    gl_FragDepth = gl_FragCoord.z; // so that the next pass meets exactly this number
    color *= opacity;
#endif
}
