language: c++
# The actions read this from the workspace, so a workflow needs a checkout step.
base_os_version: ubuntu-24-04
