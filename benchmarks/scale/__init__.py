"""How time and memory grow with each thing that a scene can have a great deal of."""
