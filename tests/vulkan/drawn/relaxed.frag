#version 460
precision highp float;
precision highp int;
layout(location = 0) in mediump float fade;
layout(location = 0) out float colour;
void main() { colour = fade; }
