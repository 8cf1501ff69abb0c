// Interprets a short bytecode program on four registers, once for each record.
#version 450
layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Program { uint code[]; };
layout(binding = 1) buffer Records { ivec4 records[]; };

const uint LOAD = 0u, ADD = 1u, SUBTRACT = 2u, MULTIPLY = 3u, DIVIDE = 4u, SHIFT = 5u,
           NAND = 6u, AND = 7u, MINIMUM = 8u, SKIP_IF_LESS = 9u, REVERSE = 10u, WIDE_MULTIPLY = 11u,
           ADD_WITH_CARRY = 12u, HALT_IF_NEGATIVE = 13u;
const int FUEL = 12;

struct Instruction { uint opcode; uint target; uint source; int immediate; };

Instruction decode(uint word) {
  return Instruction(word & 15u, (word >> 4) & 3u, (word >> 6) & 3u,
                     bitfieldExtract(int(word), 8, 12));
}

// Returns false once the program has halted.
bool execute(Instruction instruction, inout ivec4 registers, inout uint counter) {
  int left = registers[instruction.target];
  int right = registers[instruction.source];
  switch (instruction.opcode) {
    case LOAD: left = instruction.immediate; break;
    case SUBTRACT: right = -right;  // Falls through.
    case ADD: left += right; break;
    case MULTIPLY: left *= right | 1; break;
    case DIVIDE: left /= (right & 0xff) + 1; break;
    case SHIFT: left = instruction.immediate < 0 ? left >> (right & 31) : left << (right & 31); break;
    case NAND:
    case AND:
      left &= right;
      if (instruction.opcode == NAND) left = ~left;
      break;
    case MINIMUM: left = min(left, right); break;
    case SKIP_IF_LESS:
      if (left < right) counter += uint(instruction.immediate & 3);
      return true;
    case REVERSE: left = bitfieldReverse(right); break;
    case WIDE_MULTIPLY: {
      int low;
      imulExtended(left, right, left, low);
      left ^= low;
      break;
    }
    case ADD_WITH_CARRY: {
      uint carry;
      uint sum = uaddCarry(uint(left), uint(right), carry);
      left = int(sum + carry);
      break;
    }
    case HALT_IF_NEGATIVE: return left >= 0;
    default: left ^= instruction.immediate; break;
  }
  registers[instruction.target] = left;
  return true;
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(records.length()) || code.length() == 0) return;

  ivec4 registers = records[index];
  uint counter = index * 3u;
  int fuel = FUEL;
  bool running;
  do {
    Instruction instruction = decode(code[counter++ % uint(code.length())]);
    running = execute(instruction, registers, counter);
  } while (running && --fuel > 0);
  records[index] = registers;
}
