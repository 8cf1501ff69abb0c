#version 460
layout(location = 0) in vec3 normal;
layout(location = 0) out dvec3 far;
void main() { far = dvec3(normal) * 1e20LF; }
