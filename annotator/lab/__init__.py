"""The laboratory: experiments on a project, as jobs with stored reports."""
