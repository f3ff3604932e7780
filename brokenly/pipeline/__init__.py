"""One job from start to end, a file a stage."""
