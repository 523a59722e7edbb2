"""Past conversations, from the records that agent hosts keep of them."""
