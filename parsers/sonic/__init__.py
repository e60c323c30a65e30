"""Community SONiC and Dell Enterprise SONiC, in bash or in sonic-cli."""
