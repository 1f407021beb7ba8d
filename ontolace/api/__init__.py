"""What programs and the front ends call: the workspace, a review session and a background job."""
