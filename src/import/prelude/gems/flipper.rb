# Gems: flipper
# Its flags are in tables of its own, and any may be on. It asks an actor only for its id.
Coexec.quiet("Flipper")
