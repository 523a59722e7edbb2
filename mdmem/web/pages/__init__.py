"""What the routes under `/page/` answer, with a module for each view. They serve the page alone, and change with it.

Each function takes the project and then the route's parameters. It decides nothing that a command also says, but asks
the same library function.
"""
