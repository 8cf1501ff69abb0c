// Sphere-traces a ball blended with a ring above a floor, and writes its shade and depth.
#version 450

layout(push_constant) uniform Scene { vec4 ball; vec3 sun; } scene;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 color;

const int MOST_STEPS = 12;
const float FAR = 12.0;

float smooth_union(float a, float b, float radius) {
  float overlap = max(radius - abs(a - b), 0.0) / radius;
  return min(a, b) - 0.25 * radius * overlap * overlap;
}

float distance_to_scene(vec3 point) {
  float ball = distance(point, 0.25 * scene.ball.xyz) - (0.5 + 0.1 * abs(scene.ball.w));
  float ring = length(vec2(length(point.xz) - 1.5, point.y)) - 0.3;
  return min(smooth_union(ball, ring, 0.5), point.y + 1.0);
}

vec3 normal_at(vec3 point) {
  vec3 gradient = vec3(0.0);
  float here = distance_to_scene(point);
  for (int axis = 0; axis < 3; axis++) {
    vec3 nudged = point;
    nudged[axis] += 0.125;
    gradient[axis] = distance_to_scene(nudged) - here;
  }
  return gradient / (length(gradient) + 0.01);
}

void main() {
  const vec3 origin = vec3(0.0, 0.5, -4.0);
  vec3 direction = normalize(vec3(0.25 * screen, 1.5));

  float travelled = 0.0;
  for (int i = 0; i < MOST_STEPS; i++) {
    float clearance = distance_to_scene(origin + direction * travelled);
    travelled = min(travelled + max(clearance, 0.0), FAR);
    if (clearance <= 0.0 || travelled >= FAR) break;
  }

  vec3 normal = normal_at(origin + direction * travelled);
  float diffuse = max(dot(normal, scene.sun), 0.0) / (length(scene.sun) + 0.1);
  vec3 sky = mix(vec3(0.8, 0.85, 0.9), vec3(0.3, 0.5, 0.9), max(direction.y, 0.0));
  color = vec4(mix(vec3(0.9, 0.6, 0.4) * (0.15 + diffuse), sky, smoothstep(4.0, FAR, travelled)), 1.0);
  gl_FragDepth = clamp(travelled / FAR, 0.0, 1.0);
}
