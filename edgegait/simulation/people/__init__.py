"""What a simulated person is: a body, an outfit and a gait, sculpted as a solid."""
