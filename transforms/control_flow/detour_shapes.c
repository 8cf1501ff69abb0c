/* The switches, loops and divergent branches that steps add, in the notation of detour.h. */
#include "transforms/control_flow/detour.h"
#include "transforms/control_flow/kinds.def"

static const DetourShape switches[] = {
    {"empty", {"a merge(z) switch(Z)"}},
    {"default_only", {"a merge(z) switch(B)", "b if(Cz)", "c goto(Z)"}},
    {"dead_default", {"a merge(z) switch(bCd)", "b goto(z)", "c goto(Z)", "d goto(z)"}},
    {"dead_cases", {"a merge(z) switch(Bcz)", "b goto(Z)", "c goto(z)"}},
    {"shared_targets", {"a merge(z) switch(bcCb)", "b goto(z)", "c goto(Z)"}},
    {"fall_into_live", {"a merge(z) switch(zbC)", "b goto(c)", "c goto(Z)"}},
    {"fall_from_live", {"a merge(z) switch(dBc)", "b if(Cz)", "c goto(Z)", "d goto(z)"}},
    {"fall_through_default", {"a merge(z) switch(cBd)", "b goto(C)", "c goto(D)", "d goto(Z)"}},
    {"nested_break", {"a merge(z) switch(B)", "b merge(d) if(Dc)", "c goto(z)", "d goto(Z)"}},
    {"nested_switch",
     {"a merge(z) switch(zB)", "b merge(e) switch(cD)", "c goto(d)", "d goto(E)", "e goto(Z)"}},
    {"in_loop",
     {"a goto(B)", "b loop(zh) goto(C)", "c merge(g) switch(dEf)", "d goto(h)", "e goto(F)",
      "f goto(G)", "g goto(H)", "h if(Zb)"}},
    {"leaves_loop",
     {"a goto(B)", "b loop(zg) goto(C)", "c merge(f) switch(dE)", "d goto(g)", "e goto(Z)",
      "f unreachable", "g goto(b)"}},
    {"in_continue",
     {"a goto(B)", "b loop(zc) goto(C)", "c merge(f) switch(dEf)", "d goto(f)", "e goto(F)",
      "f if(Zb)"}},
};

static const DetourShape loops[] = {
    {"single_block", {"a goto(B)", "b loop(zb) if(Zb)"}},
    {"never_entered", {"a goto(B)", "b loop(zd) if(Zc)", "c goto(d)", "d goto(b)"}},
    {"conditional_back_edge", {"a goto(B)", "b loop(zd) goto(C)", "c goto(D)", "d if(Zb)"}},
    {"two_exits", {"a goto(B)", "b loop(zc) if(Cz)", "c if(Zb)"}},
    {"continue_then_break",
     {"a goto(B)", "b loop(zf) goto(C)", "c merge(e) if(Ed)", "d goto(f)", "e goto(Z)",
      "f goto(b)"}},
    {"bare_continue_then_break",
     {"a goto(B)", "b loop(ze) goto(C)", "c if(De)", "d goto(Z)", "e goto(b)"}},
    {"unreachable_continue",
     {"a goto(B)", "b loop(ze) goto(C)", "c if(Dz)", "d goto(Z)", "e goto(b)"}},
    {"unreachable_conditional_continue",
     {"a goto(B)", "b loop(ze) goto(C)", "c if(Dz)", "d goto(Z)", "e if(bz)"}},
    {"header_breaks", {"a goto(B)", "b loop(zc) goto(Z)", "c if(zb)"}},
    {"unreachable_selection_merge",
     {"a goto(B)", "b loop(zg) goto(C)", "c merge(f) if(De)", "d goto(Z)", "e goto(g)", "f goto(g)",
      "g goto(b)"}},
    {"endless", {"a merge(z) if(Zb)", "b goto(c)", "c loop(dc) goto(c)", "d unreachable"}},
    {"unreachable_loop_merge",
     {"a merge(z) if(Zb)", "b loop(ed) goto(c)", "c goto(d)", "d goto(b)", "e goto(z)"}},
    {"selection_in_continue",
     {"a goto(B)", "b loop(zc) goto(C)", "c merge(e) if(Ed)", "d goto(e)", "e if(Zb)"}},
    {"loop_in_continue",
     {"a goto(B)", "b loop(zc) goto(C)", "c loop(ed) goto(D)", "d if(Ec)", "e if(Zb)"}},
    {"merge_heads_loop", {"a goto(B)", "b loop(cb) if(Cb)", "c loop(zc) if(Zc)"}},
    {"equal_targets",
     {"a goto(B)", "b loop(ze) if(CC)", "c merge(d) if(DD)", "d goto(E)", "e if(Zb)"}},
};

static const DetourShape divergent_branches[] = {
    {"one_arm", {"a merge(z) vary(BZ)", "b merge(d) if(Dc)", "c goto(d)", "d goto(Z)"}},
    {"two_arms", {"a merge(z) vary(BD)", "b if(Cz)", "c goto(Z)", "d goto(Z)"}},
    {"switch", {"a merge(z) vary(BCDZ)", "b goto(Z)", "c if(Dz)", "d goto(Z)"}},
    {"break", {"a goto(B)", "b loop(ze) goto(C)", "c vary(DZ)", "d goto(E)", "e if(Zb)"}},
    {"continue",
     {"a goto(B)", "b loop(zf) goto(C)", "c merge(e) vary(DE)", "d goto(F)", "e goto(Z)",
      "f if(Zb)"}},
};

bool add_switch(Step *step, AddSwitch *message) {
  return add_detour(step, &message->detour, TABLE(switches));
}

bool add_dead_loop(Step *step, AddDeadLoop *message) {
  return add_detour(step, &message->detour, TABLE(loops));
}

bool add_divergent_branch(Step *step, AddDivergentBranch *message) {
  return add_detour(step, &message->detour, TABLE(divergent_branches));
}
