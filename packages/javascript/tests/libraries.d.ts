// Each row's library is installed for that row alone, so here its names have no types.
declare module "@langchain/*";
