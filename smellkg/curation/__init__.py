"""What people add to the findings: corrections and lists, and what is made from them."""
