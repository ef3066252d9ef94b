// A two-sided headlight, like the volume's. Lines and points have no normal and stay unlit.
in vec3 albedo;
in vec3 eye_normal;
in vec3 sight;
in vec3 eye_position;
out vec4 color;

uniform bool takes_shadows, has_shadow_map;
uniform mat4 eye_to_map; // orthographic, with one scale along all three axes
uniform sampler2D transmittance, ray_ends;
uniform sampler2DShadow shadow_map;

// Filters the transmittance bilinearly, but for rays that ended well behind this point. Those
// passed beside the mesh, and would fringe it with the shadow of what they crossed afterwards.
float transmittance_at(vec3 at)
{
    int side = textureSize(transmittance, 0).x;
    vec2 place = at.xy * side - 0.5, part = fract(place);
    float sum = 0, total = 0;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        ivec2 texel = clamp(ivec2(floor(place)) + corner, 0, side - 1);
        float texels_behind = max(texelFetch(ray_ends, texel, 0).r - clamp(at.z, 0, 1), 0) * side;
        vec2 tent = mix(1 - part, part, vec2(corner));
        float weight = tent.x * tent.y / (1 + pow(texels_behind / 4, 4.0));
        sum += weight * texelFetch(transmittance, texel, 0).r;
        total += weight;
    }
    return sum / total;
}

// The share of the directional light that gets here, past the volumes and the opaque meshes.
float visibility(vec3 towards_eye)
{
    vec3 at = (eye_to_map * vec4(eye_position, 1)).xyz;
    vec3 normal = normalize(mat3(eye_to_map) * towards_eye);
    float share = smoothstep(0.0, 0.25, -normal.z);
    vec2 outwards = abs(at.xy - 0.5);
    float faded = smoothstep(0.45, 0.5, max(outwards.x, outwards.y)); // where the map ends
    if (faded >= 1)
        return share;
    // Two texels along the normal, or the surface would shadow itself.
    vec3 lifted = at + normal * 2 / textureSize(transmittance, 0).x;
    if (has_shadow_map)
        share *= mix(textureLod(shadow_map, vec3(lifted.xy, clamp(lifted.z, 0, 1)), 0), 1, faded);
    return share * transmittance_at(at);
}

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
        if (takes_shadows) // in shade it keeps about as much light as a volume does
            lit = min(lit, 1) * mix(0.45, 1, visibility(faceforward(eye_normal, sight, eye_normal)));
    }
    color = vec4(min(lit, 1), 1);
#ifdef PEELING
    if (behind != 0 && (gl_FragCoord.z - texelFetch(last_depth, ivec2(gl_FragCoord.xy), 0).r) * behind <= 0)
        discard;
    gl_FragDepth = gl_FragCoord.z; // so that the next pass meets exactly this number
    color *= opacity;
#endif
}
