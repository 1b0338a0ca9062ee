"""`--encoder=general`: the ready-made model, adapted to the user's labels."""
