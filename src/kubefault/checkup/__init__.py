"""The deep checkup: a lab is put through all that a verdict rests on."""
