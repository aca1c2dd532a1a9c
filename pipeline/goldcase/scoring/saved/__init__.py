"""Read predictions that were made elsewhere: one module for each tool that writes them."""
